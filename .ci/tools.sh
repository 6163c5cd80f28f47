# Installs the outside tools of the ignored tests on Debian 12 or later, and puts them on PATH. Source it from bash.

debs=(clang-22 llvm-22 mlir-22-tools libmlir-22-dev libvulkan1 z3)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/opwright-ci

# conda-forge has today's SPIRV-Tools and lavapipe; Debian 12's are years older.
if command -v micromamba >/dev/null; then
  [[ -x $tools/spirv/bin/spirv-val ]] || micromamba create -y -q -p "$tools/spirv" -c conda-forge 'spirv-tools>=2026' glslang
  [[ -d $tools/lavapipe/share/vulkan ]] || micromamba create -y -q -p "$tools/lavapipe" -c conda-forge 'mesa-lavapipe>=26'
  [[ -d $tools/layers/share/vulkan ]] || micromamba create -y -q -p "$tools/layers" -c conda-forge vulkan-validation-layers
  # The tests run under Khronos's validation layer, which stops one at its first error.
  sed "s|\"libVkLayer|\"$tools/layers/lib/libVkLayer|" "$tools/layers/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" \
    >"$tools/layers/validation.json"
  export VK_ADD_LAYER_PATH=$tools/layers VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
  export VK_KHRONOS_VALIDATION_REPORT_FLAGS=error VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true
  export VK_KHRONOS_VALIDATION_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK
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
