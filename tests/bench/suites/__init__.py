"""What `./dev bench` can run. Each module has a `run(plan)`, and its docstring is printed as its method."""
