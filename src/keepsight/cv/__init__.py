"""keepsight's tracker under OpenCV's names: change `cv2.` to `keepsight.cv.` on a script's tracker lines.

None of OpenCV's algorithms is here, and OpenCV is not imported. docs/opencv.md has the details.
"""

from keepsight.cv import legacy as legacy
from keepsight.cv import modern, params

error = ValueError  # what a bad frame or box raises

Tracker = modern.Tracker
TrackerCSRT = modern.TrackerCSRT
TrackerDaSiamRPN = modern.TrackerDaSiamRPN
TrackerKCF = modern.TrackerKCF
TrackerMIL = modern.TrackerMIL
TrackerNano = modern.TrackerNano
TrackerVit = modern.TrackerVit

TrackerCSRT_create = TrackerCSRT.create
TrackerDaSiamRPN_create = TrackerDaSiamRPN.create
TrackerKCF_create = TrackerKCF.create
TrackerMIL_create = TrackerMIL.create
TrackerNano_create = TrackerNano.create
TrackerVit_create = TrackerVit.create

TrackerCSRT_Params = params.TrackerCSRT_Params
TrackerDaSiamRPN_Params = params.TrackerDaSiamRPN_Params
TrackerKCF_Params = params.TrackerKCF_Params
TrackerMIL_Params = params.TrackerMIL_Params
TrackerNano_Params = params.TrackerNano_Params
TrackerVit_Params = params.TrackerVit_Params

TrackerKCF_GRAY = TRACKER_KCF_GRAY = 1
TrackerKCF_CN = TRACKER_KCF_CN = 2
TrackerKCF_CUSTOM = TRACKER_KCF_CUSTOM = 4

legacy_MultiTracker = legacy.MultiTracker
legacy_Tracker = legacy.Tracker
legacy_TrackerBoosting = legacy.TrackerBoosting
legacy_TrackerCSRT = legacy.TrackerCSRT
legacy_TrackerKCF = legacy.TrackerKCF
legacy_TrackerMIL = legacy.TrackerMIL
legacy_TrackerMOSSE = legacy.TrackerMOSSE
legacy_TrackerMedianFlow = legacy.TrackerMedianFlow
legacy_TrackerTLD = legacy.TrackerTLD

# Where these were before OpenCV moved them into `legacy`.
MultiTracker_create = legacy.MultiTracker_create
TrackerBoosting_create = legacy.TrackerBoosting_create
TrackerMOSSE_create = legacy.TrackerMOSSE_create
TrackerMedianFlow_create = legacy.TrackerMedianFlow_create
TrackerTLD_create = legacy.TrackerTLD_create
