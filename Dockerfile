FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --omit=peer --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY migrations migrations
RUN ln -s /app/dist/cli/main.js /usr/local/bin/calibrant && install -d -o node -g node /data
USER node
ENV CALIBRANT_DATA=/data CALIBRANT_HOST=0.0.0.0 CALIBRANT_PORT=8787
VOLUME /data
EXPOSE 8787
HEALTHCHECK --start-period=30s --timeout=10s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.CALIBRANT_PORT}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["calibrant"]
CMD ["serve"]
