"""One module of routes for each resource. `app.py` includes every `router` found here."""
