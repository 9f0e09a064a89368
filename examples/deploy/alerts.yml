# Prometheus alert rules for `framewell serve`, scraped as the job "framewell".
groups:
  - name: framewell
    rules:
      - alert: FramewellDown
        expr: up{job="framewell"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: FramewellGpuLost
        expr: framewell_device_lost == 1 or framewell_gpu_up == 0
        labels: {severity: critical}
        annotations:
          summary: "A GPU of {{ $labels.instance }} has failed. Only a new process can use it again."

      - alert: FramewellModelFailed
        expr: framewell_model_state{state="failed"} == 1
        labels: {severity: warning}
        annotations:
          summary: "The model {{ $labels.model }} did not load. /api/status has the reason."

      - alert: FramewellModelRefusing
        expr: |
          sum without (reason) (rate(framewell_model_drops_total[5m]))
            > 0.05 * rate(framewell_model_answered_total[5m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The model {{ $labels.model }} drops over one request for each 20 that it answers."

      # A file may end. A camera that ends with an error, as for a wrong password, never comes back.
      - alert: FramewellCameraSilent
        expr: |
          rate(framewell_camera_received_total[2m]) == 0
            unless (framewell_camera_errors_total == 0
              and ignoring (state) framewell_camera_state{state="ended"} == 1)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The camera {{ $labels.camera }} sends no frames."

      # Frames that max_fps thins out are no sign of overload.
      - alert: FramewellCamerasOverloaded
        expr: |
          sum without (camera, reason) (rate(framewell_camera_drops_total{reason!="rate_cap"}[5m]))
            > 0.1 * sum without (camera) (rate(framewell_camera_answered_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops over one frame for each 10 that it answers."

      - alert: FramewellHealthAlarm
        expr: framewell_alarm_active{kind=~"slowdown|stall|growth"} == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} of {{ $labels.subject }}. /api/status has the evidence."

      - alert: FramewellGpuMemoryLow
        expr: |
          framewell_gpu_memory_bytes{state="free"}
            < ignoring (state) 0.05 * framewell_gpu_memory_capacity_bytes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.index }} of {{ $labels.instance }} has {{ $value | humanize1024 }}B free."

      - alert: FramewellGpuThrottled
        expr: framewell_gpu_slowdown{reason=~"temperature|hardware|power_brake"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.index }} of {{ $labels.instance }} is slowed ({{ $labels.reason }})."
