ARG NODE_VERSION=20

FROM node:${NODE_VERSION}-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && npm run build

FROM node:${NODE_VERSION}-bookworm-slim AS server
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl git openssh-client tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/dist /opt/shonin
# A new volume takes the owner of the folder that it covers.
RUN ln -s /opt/shonin/shonin.js /usr/local/bin/shonin \
 && install -d -o node -g node -m 700 /var/lib/shonin /home/node/.ssh
ENV SHONIN_HOME=/var/lib/shonin
USER node
WORKDIR /home/node
# tini collects orphans, and passes TERM to shonin alone, so that running steps can finish.
ENTRYPOINT ["tini", "--"]
CMD ["shonin", "serve", "--host", "0.0.0.0", "--port", "7466", "--concurrency", "0"]

FROM server AS worker
USER root
# Add what your projects' setup and tests need to this list.
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap chromium fonts-liberation procps \
 && rm -rf /var/lib/apt/lists/*
# The version of claude that the tests run.
COPY tools/agents/package.json tools/agents/package-lock.json /opt/agents/
RUN npm ci --ignore-scripts --prefix /opt/agents \
 && node /opt/agents/node_modules/@anthropic-ai/claude-code/install.cjs \
 && npm cache clean --force \
 && ln -s /opt/agents/node_modules/.bin/claude /usr/local/bin/claude
# The worker is root, so that it can run steps as `step`, who can read neither its variables nor the SSH key.
RUN useradd --create-home --uid 1001 step \
 && chown root:root /var/lib/shonin
# The key is the server's too, so ssh runs as its owner.
ENV SHONIN_STEP_HOME=/home/step \
    GIT_SSH_COMMAND="setpriv --reuid=1000 --regid=1000 --clear-groups ssh" \
    GIT_SSH_VARIANT=ssh
WORKDIR /
CMD ["shonin", "worker"]
