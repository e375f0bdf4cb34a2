"""Where the steps of a build run. Nothing here knows what they compute."""
