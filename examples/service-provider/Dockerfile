# Node 24 runs TypeScript as it is.
FROM node:24-slim
WORKDIR /provider
COPY package.json .
RUN npm install --omit=dev --ignore-scripts
COPY *.ts crd.yaml ./
USER 1000
# Berth sets only the arguments, so the image must name the program.
ENTRYPOINT ["node", "/provider/main.ts"]
