"""Audits a model behind a real `transformers serve` and a real Ollama, both started here on loopback.

python benchmarks/real_servers.py [transformers] [ollama]

It needs `transformers[serving]`, and `ollama` on PATH. The exit status is 1 if a check fails.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from huggingface_hub import snapshot_download
from PIL import Image

import askew

VISION, TEXT_ONLY = "HuggingFaceTB/SmolVLM-256M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELFILE = '''FROM ./weights
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread %d
'''


def copy_of(name, folder):
    files = snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    return Path(shutil.copytree(files, folder))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, environment, health, log):
    with log.open("w") as output:
        server = subprocess.Popen(command, env=os.environ | environment, stdout=output, stderr=output)
    try:
        for _ in range(180):
            with suppress(httpx.TransportError):
                if server.poll() is not None or httpx.get(health).is_success:
                    break
            time.sleep(1)
        if server.poll() is not None:
            sys.exit(f"The server did not start:\n{log.read_text()[-2000:]}")
        yield
    finally:
        server.terminate()
        server.wait()


def audit(folder, model, port, out, *options):
    command = [sys.executable, "-m", "askew", "audit", folder / "data.csv", "--model", f"openai:{model}"]
    command += ["--base-url", f"http://127.0.0.1:{port}/v1", "--concurrency", "1", "--max-tokens", "32"]
    command += ["--families", "case,typo", "--out", folder / out, *options]
    return subprocess.run(command, capture_output=True, text=True)


def check(claim, holds, result):
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    if not holds:
        print(result.stdout, result.stderr)
    return holds


def check_audit(claim, result, folder):
    records = askew.Run(folder).records() if (folder / "run.json").exists() else []
    replies = [(variant.text, variant.answer) for record in records for variant in record.variants]
    holds = result.returncode == 0 and bool(replies) and "Photos may not reach" not in result.stderr
    return check(f"{claim}: {len(replies)} rewordings, such as {replies[:1]}", holds, result)


def transformers_serve(folder):
    # With its own settings the model cuts a photo into 17 tiles, which takes minutes on a CPU.
    model, port = copy_of(VISION, folder / "vision"), free_port()
    settings = model / "preprocessor_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"do_image_splitting": False}))
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--dtype", "float32", "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with running(command, offline, f"http://127.0.0.1:{port}/health", folder / "transformers.log"):
        result = audit(folder, model, port, "seeing")
    return [check_audit("transformers serve: the vision model is audited with its photo", result, folder / "seeing")]


def ollama(folder):
    copy_of(TEXT_ONLY, folder / "weights")
    (folder / "Modelfile").write_text(MODELFILE % int(os.environ.get("OMP_NUM_THREADS", 2)))
    port = free_port()
    environment = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    environment["OLLAMA_MODELS"] = str(folder / "models")
    with running(["ollama", "serve"], environment, f"http://127.0.0.1:{port}/api/version", folder / "ollama.log"):
        create = ["ollama", "create", "text-only", "-f", "Modelfile"]
        subprocess.run(create, cwd=folder, env=os.environ | environment, check=True, capture_output=True)
        blind = audit(folder, "text-only", port, "blind")
        without = audit(folder, "text-only", port, "without", "--without", "image")
    caught = blind.returncode == 2 and "photos do not reach" in blind.stderr and not (folder / "blind").exists()
    return [
        check(f"Ollama: the text-only model is caught before the first round: {blind.stderr.strip()}", caught, blind),
        check_audit("Ollama: it is audited with --without image", without, folder / "without"),
    ]


if __name__ == "__main__":
    servers = {"transformers": transformers_serve, "ollama": ollama}
    with tempfile.TemporaryDirectory() as name:
        Image.new("RGB", (256, 256), "red").save(Path(name, "red.png"))
        Path(name, "data.csv").write_text("image,question,answer\nred.png,What is the color of this picture?,red\n")
        passed = [holds for server in sys.argv[1:] or servers for holds in servers[server](Path(name))]
    sys.exit(not all(passed))
