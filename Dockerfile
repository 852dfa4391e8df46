FROM node:22-slim AS web
WORKDIR /src/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci --no-audit --no-fund
COPY frontend/ ./
RUN npm run build

FROM python:3.13-slim AS package
WORKDIR /src
COPY pyproject.toml requirements.lock hatch_build.py README.md LICENSE ./
COPY agents/ agents/
COPY examples/ examples/
COPY backend/pd_arena/ backend/pd_arena/
COPY --from=web /src/backend/pd_arena/web/ backend/pd_arena/web/
RUN python -m venv /opt/pd-arena \
    && /opt/pd-arena/bin/pip install --no-cache-dir --constraint requirements.lock '.[parquet]'

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home arena && install --directory --owner arena /data
COPY --from=package /opt/pd-arena /opt/pd-arena
ENV PATH=/opt/pd-arena/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
# Without PD_ARENA_DATABASE_URL the database is a SQLite file here, so mount a volume on it.
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
CMD ["pd-arena", "serve", "--host", "0.0.0.0"]
