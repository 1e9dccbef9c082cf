BABYLON.MeshoptCompression.Configuration.decoder.url = '/node_modules/meshoptimizer/meshopt_decoder.cjs';

/** @param {string} url @param {BABYLON.Scene} scene */
export function loadLevel(url, scene) {
  return BABYLON.ImportMeshAsync(url, scene);
}
