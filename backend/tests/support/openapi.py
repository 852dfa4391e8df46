"""Reading a running server's OpenAPI document, so that tests cover the routes added after them."""

from dataclasses import dataclass

# Ollama needs no set-up, so a request that names it would reach whatever listens on its usual port.
NO_PROVIDER = {"OLLAMA_BASE_URL": "nowhere"}


@dataclass(frozen=True)
class Operation:
    method: str
    path: str  # a template, relative to /api/v1
    spec: dict

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def resource(self):
        return self.path.split("/")[1]

    def example_parameters(self, place):
        wanted = [
            each for each in self.spec.get("parameters", []) if each["in"] == place and each["required"]
        ]
        return {each["name"]: next(iter(_examples(each)), 1) for each in wanted}

    def example_url(self):
        return self.path.format(**self.example_parameters("path"))

    def example_bodies(self):
        """Keyword arguments for httpx, one set for each example. A route without a body has one, empty."""
        if "requestBody" not in self.spec:
            return [{}]
        [(media_type, content)] = self.spec["requestBody"]["content"].items()
        if media_type == "application/json":
            return [{"json": example} for example in _examples(content)]
        return [
            {"content": example, "headers": {"Content-Type": media_type}} for example in _examples(content)
        ]


def operations(api):
    paths = api.get(f"{api.url}/openapi.json").json()["paths"]
    return [
        Operation(method.upper(), path.removeprefix("/api/v1"), spec)
        for path, methods in paths.items()
        for method, spec in methods.items()
    ]


def _examples(holder):
    named = [example["value"] for example in holder.get("examples", {}).values()]
    single = [holder["example"]] if "example" in holder else []
    return named + single + holder["schema"].get("examples", [])
