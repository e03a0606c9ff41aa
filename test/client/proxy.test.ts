import { expect } from 'chai';
import { inClusterConfig } from '../../src/client/cluster-config.js';
import { proxyFromEnvironment } from '../../src/client/connection/proxy.js';

const proxyFor = (host, env) => proxyFromEnvironment(env, new URL(`https://${host}`))?.href;

describe('the proxy from the environment', () => {
  const cases: [noProxy: string, direct: string[], proxied: string[]][] = [
    ['', ['localhost', '127.0.0.1', '127.9.9.9:8443', '[::1]'], ['example.com', 'a.localhost', '10.0.0.1']],
    ['*', ['example.com', '10.0.0.1'], []],
    ['example.com', ['example.com', 'a.b.example.com:8443'], ['badexample.com', 'example.com.evil']],
    ['.example.com', ['a.example.com'], ['example.com']],
    ['*.example.com', ['a.example.com'], ['example.com']],
    ['example.com:443', ['example.com', 'a.example.com'], ['example.com:8443']],
    [' a.test , ,EXAMPLE.com,', ['a.test', 'Example.COM'], ['b.test']],
    ['bücher.test', ['bücher.test', 'xn--bcher-kva.test'], ['bucher.test']],
    ['10.96.0.1', ['10.96.0.1:6443', '[::ffff:10.96.0.1]'], ['10.96.0.10']],
    ['10.96.0.1:443', ['10.96.0.1'], ['10.96.0.1:6443']],
    ['10.96.3.4/12', ['10.96.0.1', '10.111.255.255'], ['10.112.0.1', 'example.com']],
    ['fd00::1,[fd00::2]:8443', ['[fd00:0::1]', '[fd00::2]:8443'], ['[fd00::2]']],
    ['::/0', ['[fd00::1]'], ['10.0.0.1']],
    ['10.0.0.0/33,:443,.0.1,10.*,https://example.com,a.test b.test', [], ['10.0.0.1', 'example.com', 'a.test']],
  ];
  for (const [NO_PROXY, direct, proxied] of cases) {
    it(`is passed by as Go does with NO_PROXY="${NO_PROXY}"`, () => {
      const env = { HTTPS_PROXY: 'http://proxy:3128', NO_PROXY };
      expect([...direct, ...proxied].filter((host) => proxyFor(host, env))).to.deep.equal(proxied);
    });
  }

  it('prefers the upper-case names, and takes nothing from HTTP_PROXY', () => {
    expect(proxyFor('a.test', { HTTPS_PROXY: 'upper:1', https_proxy: 'lower:1' })).to.equal('http://upper:1/');
    expect(proxyFor('a.test', { HTTPS_PROXY: '', https_proxy: 'socks5://lower' })).to.equal('socks5://lower');
    expect(proxyFor('a.test', { https_proxy: 'lower:1', no_proxy: 'a.test' })).to.equal(undefined);
    expect(proxyFor('a.test', { HTTP_PROXY: 'plain:1' })).to.equal(undefined);
  });

  it('is refused, and not quoted, if it is no URL', () => {
    expect(() => proxyFor('a.test', { HTTPS_PROXY: 'http://me:s3cr3t@' })).to.throw(
      /^HTTPS_PROXY is not an http:\/\/, https:\/\/ or socks5:\/\/ URL$/,
    );
  });

  it("holds for the pod's own cluster", () => {
    const env = { KUBERNETES_SERVICE_HOST: '10.96.0.1', KUBERNETES_SERVICE_PORT: '443', HTTPS_PROXY: 'proxy:3128' };
    expect(inClusterConfig(env).proxy.href).to.equal('http://proxy:3128/');
    expect(inClusterConfig({ ...env, NO_PROXY: '10.96.0.0/12' }).proxy).to.equal(undefined);
  });
});
