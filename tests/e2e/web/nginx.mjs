// nginx with the shipped example, changed only where it names this deployment.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import tls from 'node:tls';

import { makeCertificate, makeFolder, root, startProcess, waitFor } from '../../support/system.mjs';

/** Serves https://127.0.0.1:`port`, which this process then trusts. Gives the authority's file. */
export async function startNginx(port, replicas) {
  const folder = makeFolder('nginx');
  const { ca, cert, key } = makeCertificate();
  const changes = [
    ['listen 443', `listen 127.0.0.1:${port}`],
    ['127.0.0.1:3102 ', `127.0.0.1:${replicas[0].port} `],
    ['127.0.0.1:3103 ', `127.0.0.1:${replicas[1].port} `],
    ['/etc/ssl/app.example.com/fullchain.pem', cert],
    ['/etc/ssl/app.example.com/privkey.pem', key],
    ['rate=100r/s', 'rate=100000r/s'], // the whole load comes from one address
  ];
  let example = fs.readFileSync(`${root}/data/deploy/nginx.conf`, 'utf8');
  for (const [from, to] of changes) {
    assert.ok(example.includes(from), from);
    example = example.replace(from, to);
  }
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = 'daemon off; master_process off; pid nginx.pid; error_log stderr; events {}';
  fs.writeFileSync(`${folder}/nginx.conf`, `${main} http { access_log off; ${folders.join(' ')}\n${example}}`);

  const nginx = startProcess('/usr/sbin/nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  tls.setDefaultCACertificates([fs.readFileSync(ca)]);
  await waitFor(() => !nginx.running() || fetch(`https://127.0.0.1:${port}/api/mcp`), 'nginx');
  assert.ok(nginx.running(), nginx.output());
  return ca;
}
