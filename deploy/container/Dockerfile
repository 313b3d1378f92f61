# From the top of the repository: docker build -f deploy/container/Dockerfile -t terec:0.1.0 .

FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/terec
RUN /opt/terec/bin/pip install --no-cache-dir --constraint requirements.lock .
RUN /opt/terec/bin/pip uninstall --yes pip setuptools
RUN install -m 755 deploy/container/entrypoint /opt/terec/bin/entrypoint
RUN /opt/terec/bin/entrypoint --compile

FROM python:3.11-slim
COPY --from=build /opt/terec /opt/terec
RUN install -d -o 10001 -g 10001 /data
USER 10001:10001
WORKDIR /data
ENV TEREC_HOST=0.0.0.0 TEREC_PORT=6066 TEREC_DATA_DIR=/data PYTHONDONTWRITEBYTECODE=1
ENV PATH=/opt/terec/bin:$PATH
EXPOSE 6066
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, sys, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['TEREC_PORT'])); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["/opt/terec/bin/entrypoint"]
CMD ["worker"]
