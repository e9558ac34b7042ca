"""The shared database: Optuna studies, their trials, and the files that belong to them."""
