# shellcheck shell=bash
# Source this to put the bundle's programs on PATH.

framewell_bundle=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export PATH=$framewell_bundle/bin:$PATH FRAMEWELL_BIN=$framewell_bundle/bin/framewell
export ORT_DISABLE_TELEMETRY=1

# A bundle without ONNX Runtime borrows the library in the host's Python package.
if [[ ! -e $framewell_bundle/lib/framewell/libonnxruntime.so ]]; then
  if framewell_wheel=$(python3 -c 'import onnxruntime; print(*onnxruntime.__path__)'); then
    ln -sf "$framewell_wheel"/capi/libonnxruntime.so.* \
      "$framewell_bundle/lib/framewell/libonnxruntime.so"
  else
    echo "No ONNX Runtime: install its Python package, or bundle with --with-runtimes." >&2
  fi
fi
unset framewell_bundle framewell_wheel
