"""Install the wheel, and the last commit through git, each in a new environment outside the checkout.

Each must play a match and serve the web app. Without --uv, pip does the installing.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SETTING = re.compile("PD_ARENA_|OPENAI_|ANTHROPIC_|OPENROUTER_|GEMINI_|OLLAMA_|PYTHONPATH")
ENV = {name: value for name, value in os.environ.items() if not SETTING.match(name)}
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def install(requirement, folder, uv):
    """Nothing is pinned, so this also tries the versions that a user gets today."""
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.check_call([sys.executable, "-m", "venv", *(["--without-pip"] if uv else []), folder / "env"])
    pip = [uv, "pip", "install", "--python", programs.parent] if uv else [programs / "pip", "install"]
    subprocess.check_call([*pip, "--quiet", requirement], cwd=folder, env=ENV)
    return programs / "pd-arena"


def fetch(url, body=None):
    request = urllib.request.Request(url, body and json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    with OPENER.open(request, timeout=60) as response:
        return response.headers.get_content_type(), response.read().decode()


def check_files(folder):
    package = next((folder / "env").glob("**/site-packages/pd_arena"))
    for source, place in (("agents", "agents/personas"), ("examples", "experiments/examples")):
        for path in (ROOT / source).glob("*.yaml"):
            assert (package / place / path.name).is_file(), f"{source}/{path.name} is not in the package"


def check_play(command, folder):
    arguments = ["play", "tit-for-tat", "alld", "--rounds", "5", "--simulate", "--json"]
    match = json.loads(subprocess.check_output([command, *arguments], cwd=folder, env=ENV, timeout=180))
    assert (match["moves_a"], match["moves_b"]) == ("CDDDD", "DDDDD"), match


def check_pages(url):
    for page in ("/", "/docs"):
        linked = re.findall(r'(?:src|href)="(/[^"]+)"', fetch(url + page)[1])
        assert any(path.endswith(".js") for path in linked), f"{page} loads no script"
        for path in linked:
            assert fetch(url + path)[0] != "text/html", f"{page} needs {path}, which is missing"


def check_served_match(url):
    body = {"agent_a": "grim", "agent_b": "alld", "game": {"rounds": 3}}
    match = json.loads(fetch(f"{url}/api/v1/matches", body)[1])
    deadline = time.monotonic() + 120
    while match["status"] in ("queued", "running") and time.monotonic() < deadline:
        time.sleep(0.1)
        match = json.loads(fetch(f"{url}/api/v1/matches/{match['id']}")[1])
    assert (match["status"], match["moves_a"]) == ("completed", "CDD"), match


def check_server(command, folder):
    serve = [command, "serve", "--port", "0"]
    with subprocess.Popen(serve, cwd=folder, env=ENV, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())
            assert address, "The server did not start."
            check_pages(address[0])
            check_served_match(address[0])
        finally:
            server.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--uv", type=lambda path: Path(path).absolute(), help="install with this uv")
    options = parser.parse_args()
    for requirement in (str(options.wheel.resolve()), f"git+{ROOT.as_uri()}"):
        with tempfile.TemporaryDirectory(prefix="pd-arena-install-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            command = install(requirement, folder, options.uv)
            check_files(folder)
            check_play(command, folder)
            check_server(command, folder)
        print(f"{requirement} plays a match, and serves the web app and /docs.", flush=True)


if __name__ == "__main__":
    main()
