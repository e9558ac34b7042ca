# A Ray cluster on AWS, used like own-machines.yaml. It needs `pip install boto3` and credentials.
# The nodes must reach your Postgres server. They cost money until `ray down deploy/aws.yaml`.
cluster_name: glyphtune
max_workers: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {}
    node_config: {InstanceType: m7i.xlarge}
  worker:
    # These start when a run asks for more CPUs than there are, as with `--workers 128`.
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c7i.4xlarge
      InstanceMarketOptions: {MarketType: spot}  # a lost node loses no trial

file_mounts:
  ~/glyphtune: .
  ~/.glyphtune-storage: ~/.glyphtune-storage  # holds the Postgres URL
rsync_exclude: [.git, .venv, .env, "*.db", "*-out", __pycache__]

setup_commands:
  # uv fetches a Python that is new enough, whatever the machine image has.
  - python3 -m pip install -q --user uv
  - test -d ~/glyphtune-env || python3 -m uv venv --seed --python 3.11 ~/glyphtune-env
  - grep -qs glyphtune-env ~/.bashrc || echo '. ~/glyphtune-env/bin/activate' >> ~/.bashrc
  - ~/glyphtune-env/bin/pip install -q -c ~/glyphtune/requirements.lock -e ~/glyphtune boto3

head_setup_commands:
  - ~/glyphtune-env/bin/glyphtune fetch  # only the head needs data

head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
