# Several control-plane nodes.
workload: DaemonSet
storage:
  type: postgres
