# The fields of KubeRay's RayCluster (ray.io/v1) that the manifest uses, after the operator's
# apis/ray/v1/raycluster_types.go. It is not the operator's own CRD, and refuses every other field.
$defs:
  params: {type: object, additionalProperties: {type: string}}
  count: {type: integer, minimum: 0}
type: object
required: [apiVersion, kind, metadata, spec]
additionalProperties: false
properties:
  apiVersion: {const: ray.io/v1}
  kind: {const: RayCluster}
  metadata: {type: object, required: [name]}
  spec:
    required: [headGroupSpec]
    additionalProperties: false
    properties:
      rayVersion: {type: string}
      headGroupSpec:
        required: [template, rayStartParams]
        additionalProperties: false
        properties:
          rayStartParams: {$ref: "#/$defs/params"}
          template: {type: object}
      workerGroupSpecs:
        type: array
        items:
          required: [groupName, minReplicas, maxReplicas, template, rayStartParams]
          additionalProperties: false
          properties:
            groupName: {type: string}
            replicas: {$ref: "#/$defs/count"}
            minReplicas: {$ref: "#/$defs/count"}
            maxReplicas: {$ref: "#/$defs/count"}
            rayStartParams: {$ref: "#/$defs/params"}
            template: {type: object}
