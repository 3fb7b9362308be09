# Simulated: recorded on loopback from hall_toolkit.testing. Every post and account is invented.
version: 1
interactions:
- request:
    method: GET
    uri: http://127.0.0.1:43681/2/users/by/username/demo_island
    body: null
    headers: {}
    query: {}
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json
    body:
      string:
        data:
          id: '3589478545'
          name: アイランド秋葉原 公式（架空）
          username: demo_island
- request:
    method: GET
    uri: http://127.0.0.1:43681/2/users/3589478545/tweets
    body: null
    headers: {}
    query:
      exclude: retweets
      max_results: '20'
      start_time: '2026-12-23T15:00:00Z'
      end_time: '2026-12-24T14:59:59Z'
      tweet.fields: created_at,note_tweet,entities,attachments
      media.fields: type,url,preview_image_url,alt_text
      expansions: attachments.media_keys
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json
    body:
      string:
        data:
        - id: '2136056792481278554'
          text: 明日12/25は10時開店です。入場抽選は9時20分に締め切ります。
          created_at: '2026-12-24T11:10:00.000Z'
          attachments:
            media_keys:
            - '3_2136056792481278554'
        includes:
          media:
          - media_key: '3_2136056792481278554'
            type: photo
            url: https://media.demo.invalid/2136056792481278554.png
            alt_text: 12/25 10時開店・抽選 9:20
        meta:
          result_count: 1
