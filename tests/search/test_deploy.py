"""The cluster files, with their real `setup_commands`.

Without a network, pip and uv find wheels that have the metadata of this environment's packages,
and point to their code. The Python that the files name is replaced by this one.
"""

import getpass
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from driving import ROOT, Driver, assert_budget_met
from servers import BIN, Cluster, is_listening, wait_for
from using_results import assert_result_works

FILES = ["aws.yaml", "own-machines.yaml"]
PINNED = re.compile(r"(?<=setup\.sh )3\.\d+\.\d+\b")


def read(name):
    return yaml.safe_load((ROOT / "deploy" / name).read_text())


def setup_commands(name):
    return [PINNED.sub(platform.python_version(), each) for each in read(name)["setup_commands"]]


@pytest.mark.parametrize("name", FILES)
def test_cluster_files_fit_rays_schema(name):
    import jsonschema

    schema = metadata.distribution("ray").locate_file("ray/autoscaler/ray-schema.json")
    assert not list(
        jsonschema.Draft7Validator(json.loads(schema.read_text())).iter_errors(read(name))
    )


def test_cluster_files_pin_one_python():
    first, second = (PINNED.findall(" ".join(read(name)["setup_commands"])) for name in FILES)
    assert len(first) == 1
    assert first == second


def test_aws_nodes_fit_the_ec2_api():
    from botocore.session import Session
    from botocore.validate import validate_parameters

    launch = Session().get_service_model("ec2").operation_model("RunInstances").input_shape
    for node in read("aws.yaml")["available_node_types"].values():
        validate_parameters(node["node_config"] | {"MinCount": 1, "MaxCount": 1}, launch)
        assert "/current/" in node["node_config"]["ImageId"]


@pytest.fixture(scope="module")
def machine(isolated):
    """A home with a copy of the project, in which aws.yaml's set-up has run once."""
    with Cluster() as machine:
        project, wheels = machine.home / "glyphtune", machine.home / "wheels"
        for folder in ("clustering", "search", "deploy", "studies"):
            shutil.copytree(ROOT / folder, project / folder)
        for file in ("pyproject.toml", "requirements.lock", "README.md"):
            shutil.copy(ROOT / file, project)
        write_wheels(wheels)
        offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels, "PIP_CONFIG_FILE": os.devnull}
        offline |= {"UV_OFFLINE": "1", "UV_FIND_LINKS": wheels}
        path = os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.defpath])
        rays = {k: v for k, v in machine.env.items() if k.startswith(("RAY_", "SPT_"))}
        variables = offline | rays | {"PATH": path}
        profile = "".join(f"export {k}={shlex.quote(str(v))}\n" for k, v in variables.items())
        (machine.home / ".bash_profile").write_text(profile)
        (machine.home / ".bashrc").write_text("# a last line without its end")
        log_in(machine, *setup_commands("aws.yaml"))
        yield machine


def write_wheels(folder):
    folder.mkdir()
    site = sysconfig.get_path("purelib")
    for package in metadata.distributions(path=[site]):
        name = re.sub(r"[-.]", "_", package.name).lower()
        if name == "glyphtune":
            continue
        stem = f"{name}-{package.version}"
        with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
            for file in ("METADATA", "entry_points.txt"):
                wheel.writestr(f"{stem}.dist-info/{file}", package.read_text(file) or "")
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{stem}.dist-info/RECORD", "")
            if name == "uv":
                wheel.write(BIN / "uv", f"{stem}.data/scripts/uv")
            else:
                wheel.writestr(f"{name}.pth", site)


def log_in(machine, *commands):
    """Run each command in a shell of its own, as Ray does. Gives the last one's output."""
    for command in commands:
        shell = ["bash", "--login", "-c", "-i", f"source ~/.bashrc; ({command})"]
        env = {"HOME": str(machine.home), "PATH": os.defpath}
        done = subprocess.run(
            shell, env=env, cwd=machine.home, capture_output=True, text=True, start_new_session=True
        )
        assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_aws_setup_runs_again(machine):
    environment = machine.home / "glyphtune-env"
    (environment / "of the user").touch()
    log_in(machine, *setup_commands("aws.yaml"))
    assert (environment / "of the user").exists()
    assert (machine.home / ".bashrc").read_text().count("glyphtune-env") == 1
    found = log_in(machine, "which python ray; cd /; python -c 'import search; print(search)'")
    assert found.splitlines()[:2] == [f"{environment}/bin/python", f"{environment}/bin/ray"]
    assert f"{machine.home}/glyphtune/search" in found
    assert list(environment.glob("lib/*/site-packages/boto3-*"))


def test_ray_up_and_ray_submit(machine, tmp_path, postgres, shared, missing):
    if not (Path("/usr/sbin/sshd").exists() and shutil.which("rsync")):
        missing("sshd and rsync are not installed")
    url, sus = postgres.new_database(), shared / "data/sus"
    start_sshd(machine)
    (tmp_path / "url").write_text(url)
    config = read("own-machines.yaml")
    config["provider"] |= {"head_ip": "127.0.0.1", "worker_ips": []}
    config["auth"] = {"ssh_user": getpass.getuser(), "ssh_private_key": str(machine.home / "key")}
    config["file_mounts"]["~/.glyphtune-storage"] = str(tmp_path / "url")
    config["setup_commands"] = setup_commands("own-machines.yaml") * 2
    config["head_setup_commands"] = [f"GLYPHTUNE_DATA={sus} {config['head_setup_commands'][0]}"]
    for key in ("head_start_ray_commands", "worker_start_ray_commands"):
        config[key].remove("ray stop")  # it would end other people's processes
    (tmp_path / "cluster.yaml").write_text(yaml.safe_dump(config))
    laptop = shutil.copytree(machine.home / "glyphtune", tmp_path / "laptop")
    for folder in ("deploy", "studies"):  # `ray up` brings them; the compiled kernels stay
        shutil.rmtree(machine.home / "glyphtune" / folder)

    machine.ray("up", "-y", tmp_path / "cluster.yaml", cwd=laptop)
    study = ["glyphtune/studies/sus-dbscan.toml", "--storage-file", ".glyphtune-storage"]
    smaller = ["--data", sus, "--trials", 12, "--eps-trials", 12, "--subsets", 3]
    submit = ["submit", tmp_path / "cluster.yaml", "deploy/submit.py", "--", *study, *smaller]
    assert postgres.password not in machine.ray(*submit, cwd=laptop)
    assert_budget_met(url)
    with Driver(tmp_path) as driver:
        assert_result_works(driver, url, sus)


def start_sshd(machine):
    """On port 22, which Ray insists on, and which is free in the test's own network namespace."""
    home = machine.home
    for key in ("key", "host_key"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True
        )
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
