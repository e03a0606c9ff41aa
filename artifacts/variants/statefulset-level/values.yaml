# A managed cluster, with no database.
workload: StatefulSet
storage:
  type: level
