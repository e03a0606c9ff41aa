# A managed cluster, with a database.
workload: Deployment
storage:
  type: postgres
