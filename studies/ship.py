"""Make the result of default.toml the default: python studies/ship.py

EPS stays at the height at which clusters are examined for hidden letters. The study would raise it,
since joining two different single letters saves as much work as it makes.
"""

from pathlib import Path

from clustering.methods.average import DEFAULT_EPS
from clustering.methods.params import SHIPPED, Params, read_params

if __name__ == "__main__":
    tuned = read_params(Path(__file__).parent / "default/params.json")
    record = {"preprocessing": tuned.preprocessing, "data": tuned.data, "score": tuned.score}
    SHIPPED.write_bytes(Params.at(tuned.method, tuned.parameters, DEFAULT_EPS, **record).to_json())
