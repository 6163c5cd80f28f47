# Installs the outside tools of the ignored tests on Debian 12 or later, and puts them on PATH. Source it from bash.

debs=(clang-22 llvm-22 mlir-22-tools libvulkan1)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/opwright-ci

# conda-forge has today's SPIRV-Tools and lavapipe; Debian 12's are years older.
if command -v micromamba >/dev/null; then
  [[ -x $tools/spirv/bin/spirv-val ]] || micromamba create -y -q -p "$tools/spirv" -c conda-forge 'spirv-tools>=2026' glslang
  [[ -d $tools/lavapipe/share/vulkan ]] || micromamba create -y -q -p "$tools/lavapipe" -c conda-forge 'mesa-lavapipe>=26'
  export PATH=$tools/spirv/bin:$PATH
  export VK_ICD_FILENAMES=$tools/lavapipe/share/vulkan/icd.d/lvp_icd.$(uname -m).json
else
  debs+=(spirv-tools glslang-tools mesa-vulkan-drivers)
fi

if ! dpkg -s "${debs[@]}" >/dev/null 2>&1; then
  as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debs[@]}"
fi
export PATH=/usr/lib/llvm-22/bin:$PATH
