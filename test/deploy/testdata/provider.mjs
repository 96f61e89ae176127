// An OpenID provider for the tests: node provider.mjs PORT REDIRECT SECONDS. Each start has a new key.
// Anyone can sign in. Their group is what follows the hyphen in their name.
import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";

const [port, redirect, seconds] = process.argv.slice(2);
const client = id => ({
  client_id: id,
  token_endpoint_auth_method: "none",
  redirect_uris: [redirect],
  grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
});
new Provider(`http://127.0.0.1:${port}`, {
  clients: [client("fixpoint"), client("another")],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  features: { deviceFlow: { enabled: true } },
  claims: { openid: ["sub"], profile: ["name"], groups: ["groups"] },
  conformIdTokenClaims: false,
  ttl: { IdToken: Number(seconds) },
  findAccount: (_, sub) => {
    const [name, group] = sub.split("-");
    return { accountId: sub, claims: () => ({ sub, name: name || undefined, groups: [group] }) };
  },
}).listen(port, "127.0.0.1", () => console.log("listening"));
