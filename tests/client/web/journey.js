// The main journey, for browsers that Playwright cannot drive. The test's host adds this script to
// the app's page. It reports to that host, and goes offline by telling the host to hang up.
const tell = (words) => fetch(`report?${encodeURIComponent(JSON.stringify(words))}`).catch(() => {});
const texts = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent.trim());

async function found(selector, text = "") {
  for (;;) {
    const failure = document.querySelector("#cannot-run:not([hidden]), .note.failed");
    if (failure) throw new Error(failure.textContent);
    const element = [...document.querySelectorAll(selector)].find((one) => one.textContent.includes(text));
    if (element && !document.querySelector(".busy")) return element;
    await new Promise((done) => setTimeout(done, 50));
  }
}

async function firstVisit() {
  const transfer = new DataTransfer();
  transfer.items.add(new File(["title,year,rating\nAlien,1979,5\nThe Terminator,1984,5\n"], "mine.csv"));
  (await found("input[type=file]")).files = transfer.files;
  (await found("button", "Preview the import")).click();
  (await found("form[action=confirm-import] button", "Import")).click();
  await found(".note", "Added 2 ratings");
  const search = await found("#search input");
  search.value = "blade runner";
  search.form.requestSubmit();
  await found("h1", "blade runner");
  (await found("a.cover", "Blade Runner")).click();
  (await found("#yours button[value='5.0']")).click();
  await found(".note", "Rated Blade Runner");
  (await found("#menu a", "Picks")).click();
  await found("h1", "What to watch next");
  sessionStorage.returning = "yes";
  await tell({ offline: true });
  location.reload();
}

async function returnVisit() {
  await found("h1", "What to watch next");
  await tell({ picks: texts(".led h3") });
}

(sessionStorage.returning ? returnVisit() : firstVisit()).catch((error) => tell({ failure: error.message }));
