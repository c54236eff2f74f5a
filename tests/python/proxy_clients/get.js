// SPDX-License-Identifier: MIT
// Gets all of its https: arguments at once. It reads the proxy variable itself, as a library must
// where Node does not.
"use strict";

const http = require("node:http");
const https = require("node:https");
const tls = require("node:tls");

const proxy = new URL(process.env.https_proxy);
const credential = Buffer.from(`${proxy.username}:${proxy.password}`).toString("base64");
const agent = new https.Agent();

agent.createConnection = ({ host, port }, done) => {
  http.request({
    host: proxy.hostname, port: proxy.port, method: "CONNECT", path: `${host}:${port}`,
    headers: { "Proxy-Authorization": `Basic ${credential}` }, agent: new http.Agent(),
  }).on("connect", (_, socket) => done(null, tls.connect({ socket, servername: host }))).end();
};

for (const url of process.argv.slice(2)) {
  https.get(url, { agent, headers: { "User-Agent": "node" } }, (response) => {
    if (response.resume().statusCode !== 200) throw new Error(`${url}: ${response.statusCode}`);
  });
}
