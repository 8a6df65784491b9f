FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The image holds what the npm package holds, with the lockfile's versions.
RUN npm run build \
 && mkdir packed \
 && npm pack --ignore-scripts --pack-destination packed \
 && tar -xzf packed/*.tgz -C packed \
 && cp package-lock.json packed/package/ \
 && npm ci --prefix packed/package --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
ENV NODE_ENV=production CONDUCTOR_HOME=/data
COPY --from=build /source/packed/package /app
RUN chmod +x /app/bin/conductor.js \
 && ln -s /app/bin/conductor.js /usr/local/bin/conductor \
 && install -d -o node -g node /data
USER node
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["conductor"]
CMD ["serve", "--host", "0.0.0.0"]
