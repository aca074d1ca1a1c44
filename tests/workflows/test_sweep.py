import json
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest

import rnnproofs
from rnnproofs import InputError, networks, scalar
from tests.command import run

HOLD = {"loop": "hold", "input": [0], "activation": "tanh", "only": "fixed-points"}
COMMAND = ["--loop=hold", "--input=0", "--activation=tanh", "--only=fixed-points"]


def save(path, theta):
    """The map z -> tanh(theta z + input), as a PyTorch state dict."""
    weights = {"rnn.weight_hh_l0": theta, "rnn.weight_ih_l0": 1, "fc.weight": 1}
    np.savez(path, **networks.elman(1, 1, 1).with_weights(weights).weights)
    return path


def lines_of(path):
    return [json.loads(text) for text in path.read_text().split("\n")[:-1]] if path.exists() else []


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@pytest.fixture
def models(tmp_path):
    return [save(tmp_path / f"{theta}.npz", theta) for theta in (0.5, 2.0, 3.0)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results.jsonl"


def test_the_marked_intervals_hold_the_folds(models, tmp_path):
    report = tmp_path / "sweep.html"
    result = rnnproofs.sweep(models[1], vary="input[0]=-1:1:11", jobs=1, report=report, **HOLD)
    values = [line["vary"]["value"] for line in result.lines]
    assert values[:3] == [-1, -0.8, -0.6]
    for change, fold in zip(result.changes, [scalar.b_r(2), scalar.b_l(2)], strict=True):
        assert change.proved and values[change.before] < fold < values[change.after]
    assert "<figure>" in report.read_text()


def test_a_weight_can_vary(models):
    result = rnnproofs.sweep(models[0], vary="rnn.weight_hh_l0[0,0]=-1.5:1.5:3", jobs=1, **HOLD)
    stabilities = [[point["stability"] for point in line["fixed_points"]] for line in result.lines]
    assert stabilities == [["repelling"], ["attracting"], ["attracting", "repelling", "attracting"]]


def test_a_bad_file_is_one_line(models, out):
    models[1].write_text("not a model")
    finished = run("sweep", *models, "--out", out, "--jobs=1", *COMMAND)
    assert finished.exit_code == 1
    assert ["error" in line for line in lines_of(out)] == [False, True, False]
    assert [line["model"] for line in lines_of(out)] == list(map(str, models))


def test_only_what_is_missing_or_changed_is_done_again(models, out):
    def reused(**changed):
        return rnnproofs.sweep(models, out=out, jobs=1, **HOLD | changed).reused

    assert [reused(), reused()] == [0, 3]
    whole = out.read_text()
    out.write_text(whole[:-40])
    assert (reused(), out.read_text()) == (2, whole)
    save(models[0], 1.5)
    assert reused() == 2
    assert [len(line["fixed_points"]) for line in lines_of(out)] == [3, 3, 3]
    assert [reused(input=[0.1]), reused(input=[0.1], budget=7)] == [0, 0]
    assert len(lines_of(out.with_name("results.jsonl.earlier"))) == 7
    assert reused() == 3


def test_numbered_files_go_in_the_order_of_their_numbers(tmp_path):
    for epoch in (100, 20, 3):
        save(tmp_path / f"epoch{epoch}.npz", 0.5)
    lines = rnnproofs.sweep(tmp_path.glob("*.npz"), jobs=1, **HOLD).to_dict()["results"]
    assert [line["model"].split("epoch")[-1] for line in lines] == ["3.npz", "20.npz", "100.npz"]


@pytest.mark.parametrize("content", ["precious\n", "precious", '{"model": "another tool"}\n'])
def test_another_file_is_left_alone(models, out, content):
    out.write_text(content)
    assert run("sweep", *models, "--out", out, *COMMAND).exit_code == 2
    assert out.read_text() == content


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("input[0]=0:1", "NAME=START:STOP:COUNT"),
        ("input[0]=0:nan:3", "NAME=START:STOP:COUNT"),
        ("input[0]=0:1e999999:3", "NAME=START:STOP:COUNT"),
        ("input[0]=0:1:999999", "1 to 100,000"),
        ("input[1]=0:1:3", "count from 0"),
        ("rnn.weight=0:1:3", "rnn.weight_hh_l0"),
    ],
)
def test_a_mistaken_range_is_explained(models, vary, cause):
    with pytest.raises(InputError, match=cause):
        rnnproofs.sweep(models, vary=vary, jobs=1, **HOLD)


@pytest.mark.slow
def test_a_killed_sweep_resumes(models, out):
    arguments = ["sweep", models[1], "--vary=input[0]=-1:1:200", "--out", out, "--jobs=2", *COMMAND]
    with subprocess.Popen([sys.executable, "-m", "rnnproofs", *arguments]) as process:
        wait_until(lambda: len(lines_of(out)) >= 5)
        process.kill()
    kept = len(lines_of(out))
    assert json.loads(run(*arguments, "--json").stdout)["reused"] == kept
    assert len(lines_of(out)) == 200


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(models, out, tmp_path):
    pytest.importorskip("distributed")
    address_file, elsewhere = tmp_path / "scheduler.json", tmp_path / "elsewhere"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def start(*arguments, folder=elsewhere):
            process = subprocess.Popen([sys.executable, "-m", *arguments], cwd=folder)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        start("dask", "scheduler", "--port=0", f"--scheduler-file={address_file}", *local)
        wait_until(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        address = json.loads(address_file.read_text())["address"]
        victim, _ = (
            start("dask", "worker", address, "--nthreads=1", "--no-nanny", *local) for _ in range(2)
        )
        with pytest.importorskip("distributed").Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        # A relative path, which the workers cannot open from their folder.
        arguments = ["sweep", models[1].name, "--vary=input[0]=-1:1:200", *COMMAND]
        sweep = start(
            "rnnproofs", *arguments, "--out", out, "--scheduler", address, folder=tmp_path
        )
        wait_until(lambda: len(lines_of(out)) >= 10)
        victim.kill()
        assert sweep.wait(timeout=240) == 0
    assert start_locally(arguments, tmp_path) == lines_of(out)


def start_locally(arguments, folder):
    command = [sys.executable, "-m", "rnnproofs", *arguments, "--out=local.jsonl"]
    subprocess.run(command, cwd=folder, check=True)
    return lines_of(folder / "local.jsonl")
