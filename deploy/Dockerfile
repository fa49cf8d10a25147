# One image for every service, the command line and Dask. Build it with scripts/build-image.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM $BASE AS build
ENV UV_PROJECT_ENVIRONMENT=/opt/orthocast UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1 \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --quiet --no-cache-dir uv==0.14.0
WORKDIR /src
# The dependencies come first, so that a change to our code reuses their layer.
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --quiet --frozen --no-dev --all-extras --no-install-project
COPY README.md NOTICE ./
COPY shared shared
COPY services services
RUN /opt/uv/bin/uv sync --quiet --locked --no-dev --all-extras --no-editable

FROM $BASE
COPY --from=build /opt/orthocast /opt/orthocast
# A volume that is mounted here takes this owner.
RUN install --directory --owner=10001 --group=10001 /var/lib/orthocast
# Else only /tmp is written, and compiled kernels go to the home folder. GEO downloads would fill
# it, so they are cached only if a volume is mounted for them.
ENV PATH=/opt/orthocast/bin:$PATH HOME=/tmp ORTHOCAST_CACHE=/var/cache/orthocast
USER 10001:10001
WORKDIR /tmp
EXPOSE 50051 8080 9464
CMD ["orthocast-server"]
