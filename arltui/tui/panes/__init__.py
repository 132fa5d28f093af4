"""The parts of the main screen. They draw the workbench and change nothing themselves."""
