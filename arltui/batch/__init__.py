"""Many runs: executing them, and their tables, statistics, report and figures."""
