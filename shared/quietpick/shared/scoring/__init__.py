"""The one scorer, which the commands, the Python API and the evaluation all call."""
