import { MeshoptDecoder } from 'meshoptimizer/decoder';
import * as pc from 'playcanvas';

pc.meshoptInitialize({ decoder: MeshoptDecoder });

/** @param {string} url @param {pc.AppBase} app @returns {Promise<pc.Entity>} */
export async function loadLevel(url, app) {
  const asset = await new Promise((resolve, reject) => {
    app.assets.loadFromUrl(url, 'container', (error, loaded) => (error ? reject(error) : resolve(loaded)));
  });
  const level = asset.resource.instantiateRenderEntity();
  app.root.addChild(level);
  return level;
}
