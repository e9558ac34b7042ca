"""Several nodes, `ray job submit` and `ray submit`."""

import getpass
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from driving import ROOT, Driver, assert_budget_met, finish, studies
from servers import BIN, Cluster, is_listening, wait_for

SECOND = "127.0.0.3"


@pytest.fixture(scope="module")
def head(isolated):
    with Cluster("127.0.0.2") as cluster:
        cluster.start_head(cpus=1, jobs=True)
        yield cluster


@pytest.fixture
def driver(tmp_path, head):
    with Driver(tmp_path, head) as driver:
        yield driver


@pytest.fixture
def second_node(head):
    """Call it to add the node."""
    yield lambda **env: head.add_node(SECOND, cpus=1, **env)
    head.kill_node(SECOND)
    script = "import ray; ray.init(); print(sum(node['Alive'] for node in ray.nodes()), 'alive')"
    env = head.env | {"RAY_ADDRESS": head.address}
    count = [BIN / "python", "-c", script]
    wait_for(
        lambda: "1 alive" in subprocess.run(count, env=env, capture_output=True, text=True).stdout
    )


def assert_result_works(driver, url, data):
    """From the database alone, in another folder."""
    driver.call("export", "--storage", url, "--out", "exported")
    assert (driver.folder / "exported/plots/dbscan-stage2.png").exists()
    labels = next(data.glob("*.csv"))
    options = ["--params", "exported/params.json", "--labels", labels]
    output = driver.call(data, *options, program="glyphsort")
    assert float(re.search(r"ARI ([\d.]+)", output)[1]) > 0.94


def test_a_node_joins_and_is_lost(driver, head, second_node, postgres):
    url = postgres.new_database()
    driver.hold()
    run = driver.start(*driver.tuning("--storage", url))
    driver.calls(at_least=1)
    second_node()
    begun = driver.calls(at_least=2)
    head.kill_node(SECOND)
    driver.release()
    finish(run)
    assert_budget_met(url, begun)


def test_a_job_on_two_nodes(driver, head, second_node, postgres, shared):
    second_node()
    assert "give --storage postgresql://" in driver.call(*driver.tuning(), succeeds=False)
    assert not driver.calls()

    url, sus = postgres.new_database(), shared / "data/sus"
    (head.home / "url").write_text(url + "\n")
    options = ["--data", sus, "--storage-file", head.home / "url"]
    tuning = ["run", "--method", "dbscan", "--trials", 12, "--eps-trials", 12, "--subsets", 3]
    head.job("submit", "--working-dir", driver.folder, "--", "glyphtune", *tuning, *options)
    assert_budget_met(url)
    assert len({trial.user_attrs["node"] for trial in studies(url)[0]}) == 2
    assert_result_works(driver, url, sus)


def test_a_stopped_job_resumes(driver, head, postgres):
    url = postgres.new_database()
    (driver.folder / "url").write_text(url)
    tuning = " ".join(map(str, driver.tuning("--storage-file", "url")))
    job = ["--", "bash", "-c", f"cd {driver.folder} && exec glyphtune {tuning}"]
    driver.hold()
    head.job("submit", "--no-wait", "--submission-id", "first", *job)
    begun = driver.calls(at_least=1)
    head.job("stop", "first")
    assert "Run the same command again to resume" in head.job("logs", "first")
    assert [trial.state.name for trial in studies(url)[0]] == ["WAITING"]
    driver.release()
    head.job("submit", *job)
    assert_budget_met(url, begun)


def test_a_job_refuses_a_database_that_would_vanish(driver, head):
    job = ["--working-dir", driver.folder, "--", "glyphtune", "run", "--data", "data"]
    assert "would vanish" in head.job("submit", *job, check=False)


def test_a_worker_with_other_code_is_refused(driver, postgres):
    for package in ("clustering", "search"):
        shutil.copytree(ROOT / package, driver.folder / "edited" / package)
    with (driver.folder / "edited/clustering/tree.py").open("a") as file:
        file.write("TIE = 0.5\n")
    # Ray passes the script's folder to the workers, but not the rest of the driver's path.
    driver.env = driver.env | {"PYTHONPATH": str(driver.folder / "edited")}
    output = driver.call(*driver.tuning("--storage", postgres.new_database()), succeeds=False)
    assert "has another version of glyphtune" in output
    assert not driver.calls()


@pytest.mark.parametrize("name", ["own-machines.yaml", "aws.yaml"])
def test_cluster_files_fit_rays_schema(name):
    import jsonschema
    import ray

    schema = json.loads(Path(ray.__path__[0], "autoscaler", "ray-schema.json").read_text())
    config = yaml.safe_load((ROOT / "deploy" / name).read_text())
    assert not list(jsonschema.Draft7Validator(schema).iter_errors(config))


def test_ray_up_and_ray_submit(tmp_path, isolated, postgres, shared, missing):
    if not (Path("/usr/sbin/sshd").exists() and shutil.which("rsync")):
        missing("sshd and rsync are not installed")
    url, sus = postgres.new_database(), shared / "data/sus"
    with Cluster() as machine, Driver(tmp_path) as driver:
        start_sshd(machine)
        (tmp_path / "url").write_text(url)
        config = yaml.safe_load((ROOT / "deploy/own-machines.yaml").read_text())
        config["provider"] |= {"head_ip": "127.0.0.1", "worker_ips": []}
        config["auth"] = {
            "ssh_user": getpass.getuser(),
            "ssh_private_key": str(machine.home / "key"),
        }
        config["file_mounts"]["~/.glyphtune-storage"] = str(tmp_path / "url")
        config["setup_commands"] = []  # the login profile brings this test's environment
        config["head_setup_commands"] = [f"GLYPHTUNE_DATA={sus} glyphtune fetch"]
        for key in ("head_start_ray_commands", "worker_start_ray_commands"):
            config[key].remove("ray stop")  # it would end other people's processes
        (tmp_path / "cluster.yaml").write_text(yaml.safe_dump(config))

        machine.ray("up", "-y", tmp_path / "cluster.yaml", cwd=ROOT)
        study = ["glyphtune/studies/sus-dbscan.toml", "--storage-file", ".glyphtune-storage"]
        smaller = ["--data", sus, "--trials", 12, "--eps-trials", 12, "--subsets", 3]
        submit = ["submit", tmp_path / "cluster.yaml", "deploy/submit.py", "--", *study, *smaller]
        assert postgres.password not in machine.ray(*submit, cwd=ROOT)
        assert_budget_met(url)
        assert_result_works(driver, url, sus)


def start_sshd(machine):
    """On port 22, which Ray insists on, and which is free in the test's own network namespace."""
    home = machine.home
    for key in ("key", "host_key"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True
        )
    passed = {k: v for k, v in machine.env.items() if k.startswith(("PATH", "RAY_", "SPT_"))}
    (home / ".bash_profile").write_text("".join(f"export {k}='{v}'\n" for k, v in passed.items()))
    (home / "sshd_config").write_text(
        f"""ListenAddress 127.0.0.1:22
        HostKey {home}/host_key
        AuthorizedKeysFile {home}/key.pub
        PasswordAuthentication no
        StrictModes no
        UsePAM yes
        PidFile {home}/sshd.pid
        SetEnv HOME={home}
        ForceCommand cd && eval "$SSH_ORIGINAL_COMMAND"
        """
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    machine.started.append(
        subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", home / "sshd_config"], env=machine.env)
    )
    wait_for(lambda: is_listening("127.0.0.1", 22))
