// Tells the visitor if this browser cannot run the app. It is written so that any browser runs it.
(function () {
  var reason = "";
  if (window.top !== window.self) {
    reason = "This app does not run inside another page. Open it in a tab of its own.";
  } else if (window.isSecureContext === false) {
    reason = "This app needs a secure address, one that starts with https://. Try that, or tell whoever runs this site.";
  } else if (!(window.WebAssembly && WebAssembly.Tag && window.Worker && window.indexedDB && navigator.locks)) {
    reason = "This browser cannot run the app. It needs WebAssembly and storage, as in a recent Chrome, Edge, Firefox or Safari outside any lockdown mode.";
  }
  if (reason) {
    var notice = document.getElementById("cannot-run");
    notice.textContent = reason;
    notice.hidden = false;
  }
})();
