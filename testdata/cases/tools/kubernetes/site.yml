- hosts: localhost
  gather_facts: false
  module_defaults:
    group/kubernetes.core.k8s: {host: "http://127.0.0.1:{{ api_port }}", api_key: token}
  tasks:
    - kubernetes.core.k8s: {template: map.yml.j2}
      loop: [green, green, blue]
    - kubernetes.core.k8s_info: {kind: ConfigMap, name: shop, namespace: default}
      register: found
    - debug: {msg: "is {{ found.resources[0].data.colour }}"}
    - kubernetes.core.k8s: {state: absent, definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: shop, namespace: default}}}
