# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: placement
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:placement
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pizza-apiserver:placement
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pizza-apiserver:placement
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "placement"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: placement
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [store]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: placement
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: placement
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "placement"
---
# A level store is on one node. This labels that node, so that the DaemonSet has one pod on any cluster.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: placement
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: pizza-apiserver
      app.kubernetes.io/component: placement
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: placement
        app.kubernetes.io/name: pizza-apiserver
    spec:
      serviceAccountName: placement
      priorityClassName: "pizza-apiserver"
      # A Service's variables could be taken for flags.
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
        - key: node-role.kubernetes.io/master
          operator: Exists
        - key: CriticalAddonsOnly
          operator: Exists
      # The pod is ready only once there is a node, so whoever waits for the installation waits for the server too.
      initContainers:
        - name: place
          image: "pizza-apiserver:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: "1m"
              memory: 64Mi
            limits:
              memory: 256Mi
          args:
            - job
            - place
            - --store-record=pizza-apiserver/store
            - --label=pizza-apiserver/store
            - --node-name=$(NODE_NAME)
            - --on-control-plane
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
      containers:
        - name: follow
          image: "pizza-apiserver:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: "1m"
              memory: 64Mi
            limits:
              memory: 256Mi
          args:
            - job
            - place
            - --store-record=pizza-apiserver/store
            - --label=pizza-apiserver/store
            - --node-name=$(NODE_NAME)
            - --on-control-plane
            - --follow
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
---
# RBAC cannot limit a patch to one label.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pizza-apiserver.placement
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [nodes]
        operations: [UPDATE]
  matchConditions:
    - name: by-placement
      expression: request.userInfo.username == 'system:serviceaccount:pizza-apiserver:placement'
  variables:
    - name: now
      expression: object.metadata.?labels.orValue({})
    - name: before
      expression: oldObject.metadata.?labels.orValue({})
  validations:
    - message: the placement may change only the label pizza-apiserver/store
      expression: >-
        object.?spec == oldObject.?spec
        && object.metadata.?annotations == oldObject.metadata.?annotations
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
        && [variables.now, variables.before].all(labels, labels.all(key,
          key == 'pizza-apiserver/store' || variables.now[?key] == variables.before[?key]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pizza-apiserver.placement
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  policyName: pizza-apiserver.placement
  validationActions: [Deny]
