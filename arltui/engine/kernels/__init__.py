"""The compiled part of the engine. Python reaches it through `loop.advance`."""
