"""Install the wheel in a new environment outside the checkout, and then the last commit through git in its place.

Each must play a match, run the README's Python and serve the web app. Without --uv, pip does the installing.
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
    pip, quietly = (
        ([uv, "pip"], ["--quiet", "--python", programs.parent]) if uv else ([programs / "pip"], ["-q"])
    )
    if programs.exists():  # the libraries stay, and need not be compiled again
        subprocess.check_call([*pip, "uninstall", *quietly, *([] if uv else ["--yes"]), "pd-arena"], env=ENV)
    else:
        subprocess.check_call(
            [sys.executable, "-m", "venv", *(["--without-pip"] if uv else []), folder / "env"]
        )
    subprocess.check_call([*pip, "install", *quietly, requirement], cwd=folder, env=ENV)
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
    match = json.loads(subprocess.check_output([command, *arguments], cwd=folder, env=ENV, timeout=600))
    assert (match["moves_a"], match["moves_b"]) == ("CDDDD", "DDDDD"), match


def check_readme(command, folder):
    (example,) = re.findall("```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    (folder / "example.py").write_text(example, "utf-8")
    script = [command.with_name("python"), "example.py"]
    printed = subprocess.check_output(script, cwd=folder, env=ENV, text=True, timeout=600)
    assert all(slug in printed for slug in ("patient", "tft", "grim")), printed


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
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--uv", type=lambda path: Path(path).absolute(), help="install with this uv")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="pd-arena-install-", ignore_cleanup_errors=True) as name:
        for requirement in (str(options.wheel.resolve()), f"git+{ROOT.as_uri()}"):
            command, folder = install(requirement, Path(name), options.uv), Path(tempfile.mkdtemp(dir=name))
            check_files(Path(name))
            check_play(command, folder)
            check_readme(command, folder)
            check_server(command, folder)
            print(
                f"{requirement} plays a match, runs the README's Python, and serves the web app.", flush=True
            )


if __name__ == "__main__":
    main()
