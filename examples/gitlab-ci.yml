# The image needs git and inferbudget. HISTORY_TOKEN is a protected project access token with write_repository.
benchmark:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - ./benchmark --out results/
    - inferbudget check results/ --history --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml

record:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - ./benchmark --out results/
    - inferbudget record results/ --remote "https://oauth2:$HISTORY_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git"
