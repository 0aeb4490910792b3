# shellcheck shell=bash
# MinIO in build-tools/minio, as a real S3 server with Object Lock. Debian has none, so it comes from conda-forge.

fetch_from_conda_forge minio minio-server=2025.01.20.14.49.07 MinIO "the tests of buckets will be skipped"
