"""How both programs meet the terminal."""
