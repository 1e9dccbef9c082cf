BABYLON.MeshoptCompression.Configuration.decoder.url = '/node_modules/meshoptimizer/meshopt_decoder.cjs';

/** @param {string} url @param {BABYLON.Scene} scene */
export function loadLevel(url, scene) {
  // Its own handling of MSFT_lod shows coarse levels while it loads, and never switches.
  /** @param {{json: {extensionsUsed?: string[]}}} file */
  const onParsed = ({ json }) => {
    json.extensionsUsed = json.extensionsUsed?.filter((name) => name !== 'MSFT_lod');
  };
  return BABYLON.ImportMeshAsync(url, scene, { pluginOptions: { gltf: { onParsed } } });
}
