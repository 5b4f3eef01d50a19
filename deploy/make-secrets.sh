#!/bin/sh
# Writes a private authority, a certificate, passwords and tokens into a new folder, for Compose and
# for Kubernetes. It needs openssl and das on PATH.
set -eu
folder=${1:?Name a new folder, such as deploy/secrets}
mkdir -m 700 "$folder"
cd "$folder"

names=DNS:localhost,IP:127.0.0.1
for part in orchestrator embedder retriever judge qdrant postgres vllm; do
  names="$names,DNS:das-$part,DNS:das-$part.das.svc"
done
certify() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 "$@" 2>openssl.log
}
certify -subj /CN=das-authority -keyout ca.key -out ca.crt -addext keyUsage=critical,keyCertSign
certify -subj /CN=das -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
  -addext "subjectAltName=$names" -addext basicConstraints=critical,CA:FALSE
# The study faces the public, so it must not hold the key of the other parts.
certify -subj /CN=das-study -keyout study.key -out study.crt -CA ca.crt -CAkey ca.key \
  -addext subjectAltName=DNS:das-study,DNS:das-study.das.svc,IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE
rm openssl.log

for name in SERVICE_TOKEN QDRANT_API_KEY POSTGRES_PASSWORD VLLM_API_KEY; do
  echo "$name=$(openssl rand -hex 32)"
done > secrets.env
mkdir -m 755 tokens
das token operator --tokens tokens/tokens.toml --corpus '*' \
  --action search --action read --action index --action delete --action admin > operator.token
das token study --tokens tokens/tokens.toml --corpus study --action search --action read > study.token
# Containers read these as other users. The folder keeps everyone else out.
chmod 644 ca.crt tls.crt tls.key tokens/tokens.toml

cat > kustomization.yaml <<'YAML'
namespace: das
generatorOptions: {disableNameSuffixHash: true}
secretGenerator:
  - {name: das-tls, files: [ca.crt, tls.crt, tls.key]}
  - {name: das-secrets, envs: [secrets.env]}
  - {name: das-tokens, files: [tokens/tokens.toml]}
  - {name: das-study, files: [study.token, ca.crt, study.crt, study.key]}
YAML
