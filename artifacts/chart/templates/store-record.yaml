{{- include "pizza.api" . -}}
# The first server records here which store serves the cluster.
# It has no data, not even empty keys: applying this again must leave the record alone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: store
  {{- include "pizza.metadata" . | nindent 2 }}
    # Restored into another cluster, it would name a store that is not there.
    velero.io/exclude-from-backup: "true"
  annotations:
    {{- include "pizza.keep" . | nindent 4 }}
