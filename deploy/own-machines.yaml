# A Ray cluster on machines that you reach by ssh. Fill in the addresses and the user, then, from
# the project's root:
#   ray up deploy/own-machines.yaml
#   ray submit deploy/own-machines.yaml deploy/submit.py -- glyphtune/studies/sus-dbscan.toml \
#       --storage-file .glyphtune-storage
# Each machine needs rsync, and a python3 that can make a venv.
# Only `ray up` copies files: run it again after changing the code or a study.
cluster_name: glyphtune

provider:
  type: local
  head_ip: HEAD_ADDRESS
  worker_ips: [WORKER_ADDRESS]

auth:
  ssh_user: USER
  ssh_private_key: ~/.ssh/id_ed25519

file_mounts:
  ~/glyphtune: .
  ~/.glyphtune-storage: ~/.glyphtune-storage  # holds the Postgres URL
rsync_exclude: [.git, .venv, .env, "*.db", "*-out", __pycache__]

setup_commands:
  # Ray refuses a node whose Python differs from the head's, even in the patch version.
  - sh ~/glyphtune/deploy/setup.sh 3.11.18

head_setup_commands:
  - ~/glyphtune-env/bin/glyphtune fetch  # only the head needs data

# `ray stop` ends every Ray process of this user on the machine, those of other clusters too.
head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
