"""Print the OpenAPI document, from which the web app's client is generated."""

import json

from pd_arena.api.app import create_app
from pd_arena.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Settings.model_construct()).openapi(), indent=1))
