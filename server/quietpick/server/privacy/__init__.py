"""The privacy core: all the code on which the contributors' guarantee rests, but for the reader.

It imports no other part of the server than `shards`, `tasks` and `compiling`. docs/privacy.md has
the proof, and says in what order to read the files.
"""
