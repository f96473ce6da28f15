"""The websocket that Foundry, the console and programs connect to."""
