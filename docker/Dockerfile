# From the project's root: docker build -f docker/Dockerfile -t tablewarden .
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY . /source
RUN python3 -m venv /opt/tablewarden \
 && /opt/tablewarden/bin/pip install --no-cache-dir --constraint /source/requirements.txt /source \
 && /opt/tablewarden/bin/pip uninstall --yes pip setuptools

FROM ${BASE}
RUN useradd --uid 10110 --no-create-home tablewarden \
 && install --directory --owner tablewarden --mode 700 /data
COPY --from=build /opt/tablewarden /opt/tablewarden
ENV PATH=/opt/tablewarden/bin:$PATH \
    TABLEWARDEN_DATA=/data \
    TABLEWARDEN_HOST=0.0.0.0 \
    TABLEWARDEN_PORT=30110
USER 10110
VOLUME /data
EXPOSE 30110
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
  CMD ["python3", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f\"http://127.0.0.1:{os.environ['TABLEWARDEN_PORT']}/healthz\")"]
ENTRYPOINT ["tablewarden"]
CMD ["serve"]
