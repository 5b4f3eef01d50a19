# Installs the outside programs that the tests run, and puts them on PATH.
missing=()
command -v chromium >/dev/null || missing+=(chromium)
command -v openssl >/dev/null || missing+=(openssl)
compgen -G "/usr/lib/postgresql/*/bin/initdb" >/dev/null || missing+=(postgresql)
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
fi

tools=$PWD/build/tools
[ -x "$tools/bin/kube-apiserver" ] || micromamba create -q -y -p "$tools" -c conda-forge \
  buf grpcurl "llama.cpp=*=cpu*" kubernetes-server kubernetes-client etcd docker-compose
PATH=$PATH:$tools/bin:$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
