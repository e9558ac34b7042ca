# A Ray cluster on AWS, used like own-machines.yaml. It needs `pip install boto3` and credentials.
# The nodes must reach your Postgres server. They cost money until `ray down deploy/aws.yaml`.
#
# AWS looks the image up at each launch, which needs the permission ssm:GetParameters. You need it
# for the head, and the head needs it for the workers. After the first `ray up`, run once:
#   aws iam put-role-policy --role-name ray-autoscaler-v1 --policy-name find-ubuntu \
#     --policy-document '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
#       "Action": "ssm:GetParameters", "Resource": "arn:aws:ssm:*::parameter/aws/service/canonical/*"}]}'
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
    node_config:
      InstanceType: m7i.xlarge
      # Canonical's latest Ubuntu 24.04, in any region. Ray's default is Ubuntu 18.04.
      ImageId: &image resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      BlockDeviceMappings: &disk [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 40}}]
  worker:
    # These start when a run asks for more CPUs than there are, as with `--workers 128`.
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c7i.4xlarge
      ImageId: *image
      BlockDeviceMappings: *disk
      InstanceMarketOptions: {MarketType: spot}  # a lost node loses no trial

file_mounts:
  ~/glyphtune: .
  ~/.glyphtune-storage: ~/.glyphtune-storage  # holds the Postgres URL
rsync_exclude: [.git, .venv, .env, "*.db", "*-out", __pycache__]

initialization_commands:
  - cloud-init status --wait || true  # it writes apt's sources; a warning gives a non-zero exit
  - sudo apt-get update -qq && sudo apt-get install -qq -o DPkg::Lock::Timeout=300 python3-venv

setup_commands:
  # Ray refuses a node whose Python differs from the head's, even in the patch version.
  - sh ~/glyphtune/deploy/setup.sh 3.11.18 boto3

head_setup_commands:
  - ~/glyphtune-env/bin/glyphtune fetch  # only the head needs data

head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
