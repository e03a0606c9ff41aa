ARG NODE_IMAGE=node:24-bookworm-slim

# The first two stages run on the builder's own processor, so that no platform needs emulation: the compiler's output
# is JavaScript, and the one native package, classic-level, ships a binary for each platform.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY hack hack
COPY src src
RUN npm run build && rm -r dist/codegen dist/examples dist/scaffold dist/testing

FROM ${NODE_IMAGE}
ENV NODE_ENV=production
WORKDIR /app
COPY package.json LICENSE ./
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
# A number, since the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
EXPOSE 8443
# No shell and no npm stands between a signal and the server.
ENTRYPOINT ["node", "/app/dist/main.js"]
CMD ["serve"]
